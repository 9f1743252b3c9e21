AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: duepost publishes scheduled posts to Threads.

Parameters:
  MaxAttempts:
    Description: Attempts for a post that fails transiently, the first one included.
    Type: String
    Default: "3"
    AllowedPattern: "[1-9][0-9]*"
    ConstraintDescription: must be a whole number, 1 or more
  RetryDelaySeconds:
    Description: The wait before a retry, and before a doubtful publish counts as not live.
    Type: Number
    Default: 600
    MinValue: 0.001
  SettleSeconds:
    Description: How long to watch a container after a publish that returned no id.
    Type: Number
    Default: 60
    MinValue: 0.001
  PrepareAheadSeconds:
    Description: How long before its time a post's media goes to Threads. 0 turns this off.
    Type: Number
    Default: 600
    MinValue: 0
  MaxLatenessSeconds:
    Description: A post that is not live this long after its time fails as missed.
    Type: Number
    Default: 86400
    MinValue: 0.001
  CatchUpSeconds:
    Description: The least gap between two posts of an account that were held up, as by an outage.
    Type: Number
    Default: 60
    MinValue: 0.001
  PublisherConcurrency:
    Description: Publishers for due posts, beside 2 for slow work. 5 fits a new account's quota of 10.
    Type: Number
    Default: 5
    MinValue: 2
    MaxValue: 1000
  Paused:
    Description: true publishes nothing, for restores and incidents.
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
  ThreadsUrl:
    Description: The address of the Threads API. Access tokens are sent to it.
    Type: String
    Default: https://graph.threads.net
    AllowedPattern: 'https?://\S+'
    ConstraintDescription: must be an http or https URL
  NotifyEmail:
    Description: Where notices and alarms go. AWS first sends a link to confirm it.
    Type: String
    Default: ""
    AllowedPattern: '([^@\s]+@[^@\s]+)?'
    ConstraintDescription: must be an email address
  DigestSeconds:
    Description: Notices this close together share an email.
    Type: Number
    Default: 15
    MinValue: 0

Conditions:
  HasEmail: !Not [!Equals [!Ref NotifyEmail, ""]]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [arm64]
    Handler: handler.handler
    MemorySize: 256
    Layers: [!Ref CoreLayer]
    Environment:
      Variables:
        DUEPOST_TABLE: !Ref Table
        DUEPOST_QUEUE_URL: !Ref Queue
        DUEPOST_BACKGROUND_QUEUE_URL: !Ref BackgroundQueue
        DUEPOST_TOKEN_KEY: !Ref TokenKey
        DUEPOST_MEDIA_BUCKET: !Ref MediaBucket
        DUEPOST_THREADS_URL: !Ref ThreadsUrl
        DUEPOST_MAX_ATTEMPTS: !Ref MaxAttempts
        DUEPOST_RETRY_DELAY_SECONDS: !Ref RetryDelaySeconds
        DUEPOST_SETTLE_SECONDS: !Ref SettleSeconds
        DUEPOST_PREPARE_AHEAD_SECONDS: !Ref PrepareAheadSeconds
        DUEPOST_MAX_LATENESS_SECONDS: !Ref MaxLatenessSeconds
        DUEPOST_CATCH_UP_SECONDS: !Ref CatchUpSeconds
        DUEPOST_PAUSED: !Ref Paused
        DUEPOST_PUBLISHER_CONCURRENCY: !Ref PublisherConcurrency
        DUEPOST_STACK: !Ref AWS::StackName
        DUEPOST_DEAD_LETTER_URL: !Ref DeadLetterQueue
        DUEPOST_TOPIC: !Ref Topic
        DUEPOST_DIGEST_SECONDS: !Ref DigestSeconds
        DUEPOST_WEBHOOK_QUEUE_URL: !Ref WebhookQueue
        DUEPOST_WEBHOOK_DEAD_LETTER_URL: !Ref WebhookDeadLetterQueue

Resources:
  # Data. It outlives the stack, unless the very first deployment rolls back.

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: due_shard, AttributeType: S}
        - {AttributeName: due_at, AttributeType: S}
        - {AttributeName: kind, AttributeType: S}
        - {AttributeName: account, AttributeType: S}
        - {AttributeName: stage, AttributeType: S}
        - {AttributeName: account_stage, AttributeType: S}
        - {AttributeName: position, AttributeType: S}
      GlobalSecondaryIndexes:
        # Sparse: only posts that are pending or running have these keys.
        - IndexName: due
          KeySchema:
            - {AttributeName: due_shard, KeyType: HASH}
            - {AttributeName: due_at, KeyType: RANGE}
          Projection:
            ProjectionType: INCLUDE
            NonKeyAttributes: [account, version, wake_at, queued_at]
        # The listings hold keys only, so that a post's progress costs them no writes.
        - IndexName: by_kind
          KeySchema:
            - {AttributeName: kind, KeyType: HASH}
            - {AttributeName: position, KeyType: RANGE}
          Projection: {ProjectionType: KEYS_ONLY}
        - IndexName: by_account
          KeySchema:
            - {AttributeName: account, KeyType: HASH}
            - {AttributeName: position, KeyType: RANGE}
          Projection: {ProjectionType: KEYS_ONLY}
        - IndexName: by_stage
          KeySchema:
            - {AttributeName: stage, KeyType: HASH}
            - {AttributeName: position, KeyType: RANGE}
          Projection: {ProjectionType: KEYS_ONLY}
        - IndexName: by_account_stage
          KeySchema:
            - {AttributeName: account_stage, KeyType: HASH}
            - {AttributeName: position, KeyType: RANGE}
          Projection: {ProjectionType: KEYS_ONLY}
        # For search. Every release has written these keys, so it lacks no post, however old.
        - IndexName: by_words
          KeySchema:
            - {AttributeName: kind, KeyType: HASH}
            - {AttributeName: position, KeyType: RANGE}
          Projection:
            ProjectionType: INCLUDE
            NonKeyAttributes: [words, labels, account, side_stage]
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      StreamSpecification: {StreamViewType: NEW_AND_OLD_IMAGES}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  TokenKey:
    Type: AWS::KMS::Key
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: !Sub Encrypts the Threads tokens of ${AWS::StackName}
      # Rotation would add to the key's monthly price, which is most of an idle stack's cost.
      EnableKeyRotation: false

  MediaBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      LifecycleConfiguration:
        Rules:
          # A file as it was sent may hold a location, and is not needed once it is converted.
          - {Id: Originals, Status: Enabled, Prefix: originals/, ExpirationInDays: 3}
          - Id: UnfinishedCopies
            Status: Enabled
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}
      CorsConfiguration:
        CorsRules:
          # The signed form authorises an upload, so the console may be on any domain.
          - AllowedMethods: [POST]
            AllowedOrigins: ["*"]
            AllowedHeaders: ["*"]
            MaxAge: 3600

  MediaBucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref MediaBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: TlsOnly
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt MediaBucket.Arn, !Sub "${MediaBucket.Arn}/*"]
            Condition:
              Bool: {aws:SecureTransport: "false"}

  # The queues. They are standard ones, since FIFO queues can't delay single messages.

  # For posts at their time.
  Queue:
    Type: AWS::SQS::Queue
    Properties:
      # Six times the publisher's timeout, as Lambda advises.
      VisibilityTimeout: 720
      MessageRetentionPeriod: 345600
      SqsManagedSseEnabled: true
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn
        maxReceiveCount: 5

  # For slow work: preparation, a bundle's later parts, retries, probes and backlogs.
  BackgroundQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 720
      MessageRetentionPeriod: 345600
      SqsManagedSseEnabled: true
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn
        maxReceiveCount: 5

  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  # The functions. None reserves concurrency, which a new account's quota would refuse.

  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: arm64
    Properties:
      LayerName: !Sub ${AWS::StackName}-core
      Description: The duepost package and its dependencies
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete

  Dispatcher:
    Type: AWS::Serverless::Function
    DependsOn: Publisher
    Properties:
      Description: Sends the posts that are nearly due to the queue, and makes the posts of series
      CodeUri: functions/dispatcher
      Timeout: 55
      LoggingConfig: {LogGroup: !Ref DispatcherLogs}
      Events:
        Tick:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}
      # The next tick does whatever a failed one left.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}
      Policies:
        - Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action: dynamodb:Query
              Resource: !Sub ${Table.Arn}/index/due
            - Effect: Allow
              Action:
                - dynamodb:GetItem
                - dynamodb:BatchGetItem
                - dynamodb:PutItem
                - dynamodb:UpdateItem
              Resource: !GetAtt Table.Arn
            - Effect: Allow
              Action: [sqs:SendMessage, sqs:GetQueueAttributes]
              Resource: [!GetAtt Queue.Arn, !GetAtt BackgroundQueue.Arn]

  DispatcherLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: 30}

  # An upgrade updates the readers of a post before its writers, since it may raise their format.
  Publisher:
    Type: AWS::Serverless::Function
    DependsOn: Notifier
    Properties:
      Description: Prepares and publishes posts
      CodeUri: functions/publisher
      # It buys the share of a CPU, and that sets how many posts go out on one second.
      MemorySize: 384
      Timeout: 120
      LoggingConfig: {LogGroup: !Ref PublisherLogs}
      # It feeds its own queues, and bounds each post's chain itself. Lambda counts one chain for a
      # whole invocation, so it would drop the messages of posts that have only just begun.
      RecursiveLoop: Allow
      Policies:
        - Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action:
                - dynamodb:GetItem
                - dynamodb:BatchGetItem
                - dynamodb:PutItem
                - dynamodb:UpdateItem
              Resource: !GetAtt Table.Arn
            - Effect: Allow
              Action: dynamodb:Query
              Resource: !Sub ${Table.Arn}/index/by_*
            - Effect: Allow
              Action:
                - sqs:SendMessage
                - sqs:ReceiveMessage
                - sqs:DeleteMessage
                - sqs:GetQueueAttributes
              Resource: [!GetAtt Queue.Arn, !GetAtt BackgroundQueue.Arn]
            - Effect: Allow
              Action: kms:Decrypt
              Resource: !GetAtt TokenKey.Arn
              Condition:
                "Null": {kms:EncryptionContext:account: "false"}
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub ${MediaBucket.Arn}/*

  # Not a SAM event, which would let the function read every queue in the account.
  PublisherTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref Publisher
      EventSourceArn: !GetAtt Queue.Arn
      BatchSize: 10
      # With any window at all, Lambda may hold a lone message for 20 seconds.
      MaximumBatchingWindowInSeconds: 0
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref PublisherConcurrency}

  BackgroundTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref Publisher
      EventSourceArn: !GetAtt BackgroundQueue.Arn
      BatchSize: 10
      MaximumBatchingWindowInSeconds: 0
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: 2}

  PublisherLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: 30}

  Api:
    Type: AWS::Serverless::Function
    DependsOn: Publisher
    Properties:
      Description: Serves the HTTP API and the console
      CodeUri: functions/api
      # One whole CPU, for converting photos. The largest needs the memory too.
      MemorySize: 1769
      Timeout: 29
      LoggingConfig: {LogGroup: !Ref ApiLogs}
      Policies:
        - Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action:
                - dynamodb:GetItem
                - dynamodb:BatchGetItem
                - dynamodb:PutItem
                - dynamodb:UpdateItem
                - dynamodb:DeleteItem
              Resource: !GetAtt Table.Arn
            - Effect: Allow
              Action: dynamodb:Query
              Resource: !Sub ${Table.Arn}/index/*
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: [!GetAtt Queue.Arn, !GetAtt BackgroundQueue.Arn]
            - Effect: Allow
              Action: [kms:Encrypt, kms:Decrypt]
              Resource: !GetAtt TokenKey.Arn
              Condition:
                "Null": {kms:EncryptionContext:account: "false"}
            # It decrypts a webhook's URL and secret to send a test.
            - Effect: Allow
              Action: [kms:Encrypt, kms:Decrypt]
              Resource: !GetAtt TokenKey.Arn
              Condition:
                "Null": {kms:EncryptionContext:webhook: "false"}
            - Effect: Allow
              Action: [s3:PutObject, s3:GetObject, s3:DeleteObject, s3:AbortMultipartUpload]
              Resource: !Sub ${MediaBucket.Arn}/*
            # Without it, S3 answers 403 for an upload that is missing.
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt MediaBucket.Arn
            # The rest is for `duepost status` and `duepost doctor`.
            - Effect: Allow
              Action: sqs:GetQueueAttributes
              Resource:
                - !GetAtt Queue.Arn
                - !GetAtt BackgroundQueue.Arn
                - !GetAtt DeadLetterQueue.Arn
                - !GetAtt WebhookDeadLetterQueue.Arn
            - Effect: Allow
              Action: sns:ListSubscriptionsByTopic
              Resource: !Ref Topic
            - Effect: Allow
              Action: cloudwatch:DescribeAlarms
              Resource: !Sub arn:${AWS::Partition}:cloudwatch:${AWS::Region}:${AWS::AccountId}:alarm:*
            # IAM can't narrow this action to a metric.
            - Effect: Allow
              Action: cloudwatch:GetMetricStatistics
              Resource: "*"

  ApiLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: 30}

  Keeper:
    Type: AWS::Serverless::Function
    Properties:
      Description: Refreshes and checks tokens, and finishes removals
      CodeUri: functions/keeper
      Timeout: 300
      LoggingConfig: {LogGroup: !Ref KeeperLogs}
      Events:
        Round:
          Type: Schedule
          Properties: {Schedule: rate(1 hour)}
      Policies:
        - Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action:
                - dynamodb:GetItem
                - dynamodb:BatchGetItem
                - dynamodb:PutItem
                - dynamodb:UpdateItem
                - dynamodb:DeleteItem
                # Once after an upgrade, to give old items the attributes that it adds.
                - dynamodb:Scan
              Resource: !GetAtt Table.Arn
            - Effect: Allow
              Action: dynamodb:Query
              Resource: !Sub ${Table.Arn}/index/by_*
            - Effect: Allow
              Action: sqs:SendMessage
              Resource: !GetAtt BackgroundQueue.Arn
            - Effect: Allow
              Action: [kms:Encrypt, kms:Decrypt]
              Resource: !GetAtt TokenKey.Arn
              Condition:
                "Null": {kms:EncryptionContext:account: "false"}
            - Effect: Allow
              Action: s3:DeleteObject
              Resource: !Sub ${MediaBucket.Arn}/*

  KeeperLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: 30}

  # The HTTP API. It passes every request to the Api function, which routes and checks keys.

  HttpApi:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Ref AWS::StackName
      ProtocolType: HTTP

  HttpApiIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref HttpApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt Api.Arn
      PayloadFormatVersion: "2.0"

  HttpApiRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref HttpApi
      RouteKey: $default
      Target: !Sub integrations/${HttpApiIntegration}

  HttpApiStage:
    Type: AWS::ApiGatewayV2::Stage
    Properties:
      ApiId: !Ref HttpApi
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings: {ThrottlingRateLimit: 50, ThrottlingBurstLimit: 100}

  HttpApiPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref Api
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*

  # Notices. They come from the table's stream, so no crash can lose one.

  # Not encrypted: alarms can't publish under SNS's own key, and another key would double the bill.
  Topic:
    Type: AWS::SNS::Topic
    Properties: {DisplayName: duepost}

  EmailSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasEmail
    Properties:
      TopicArn: !Ref Topic
      Protocol: email
      Endpoint: !Ref NotifyEmail

  # An upgrade updates the reader of the webhook queue before its writer.
  Notifier:
    Type: AWS::Serverless::Function
    DependsOn: Webhook
    Properties:
      Description: Turns changes to posts and accounts into notices
      CodeUri: functions/notifier
      Timeout: 55
      LoggingConfig: {LogGroup: !Ref NotifierLogs}
      Events:
        SendDigest:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}
      Policies:
        - Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action: [dynamodb:DescribeStream, dynamodb:GetRecords, dynamodb:GetShardIterator]
              Resource: !GetAtt Table.StreamArn
            # IAM can't narrow this action to a stream.
            - Effect: Allow
              Action: dynamodb:ListStreams
              Resource: "*"
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:BatchGetItem]
              Resource: !GetAtt Table.Arn
            # For the drafts that near their time.
            - Effect: Allow
              Action: dynamodb:Query
              Resource: !Sub ${Table.Arn}/index/by_stage
            - Effect: Allow
              Action: dynamodb:PutItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringLike: {dynamodb:LeadingKeys: ["digest#email", "reminder#*"]}
            - Effect: Allow
              Action: sns:Publish
              Resource: !Ref Topic
            - Effect: Allow
              Action: sqs:SendMessage
              Resource:
                - !GetAtt DeadLetterQueue.Arn
                - !GetAtt WebhookQueue.Arn

  NotifierTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref Notifier
      EventSourceArn: !GetAtt Table.StreamArn
      StartingPosition: TRIM_HORIZON
      BatchSize: 100
      MaximumBatchingWindowInSeconds: 2
      BisectBatchOnFunctionError: true
      MaximumRetryAttempts: 20
      DestinationConfig:
        OnFailure: {Destination: !GetAtt DeadLetterQueue.Arn}
      # A draft; a post that fails, is cancelled, becomes at risk or is published; an account that
      # changes. Lambda takes five filters.
      FilterCriteria:
        Filters:
          - Pattern: >-
              {"dynamodb": {"NewImage": {"state": {"S": ["draft", "failed", "cancelled"]}}}}
          - Pattern: >-
              {"eventName": ["MODIFY"],
              "dynamodb": {"OldImage": {"at_risk": {"S": [{"exists": false}]}},
              "NewImage": {"at_risk": {"S": ["yes"]}}}}
          - Pattern: >-
              {"eventName": ["MODIFY"],
              "dynamodb": {"Keys": {"pk": {"S": [{"prefix": "account#"}]}}}}
          - Pattern: >-
              {"dynamodb": {"OldImage": {"state": {"S": ["running", "failed"]}},
              "NewImage": {"state": {"S": ["published"]}}}}

  NotifierLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: 30}

  WebhookQueue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 720
      MessageRetentionPeriod: 345600
      SqsManagedSseEnabled: true
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt WebhookDeadLetterQueue.Arn
        maxReceiveCount: 10

  WebhookDeadLetterQueue:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  Webhook:
    Type: AWS::Serverless::Function
    Properties:
      Description: Posts notices to the webhooks
      CodeUri: functions/webhook
      Timeout: 120
      LoggingConfig: {LogGroup: !Ref WebhookLogs}
      Policies:
        - Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action:
                - sqs:ReceiveMessage
                - sqs:DeleteMessage
                - sqs:ChangeMessageVisibility
                - sqs:GetQueueAttributes
              Resource: !GetAtt WebhookQueue.Arn
            - Effect: Allow
              Action: dynamodb:GetItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringLike:
                  dynamodb:LeadingKeys: ["webhooks#all", "webhook_deliveries#*"]
            - Effect: Allow
              Action: dynamodb:PutItem
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringLike: {dynamodb:LeadingKeys: ["webhook_deliveries#*"]}
            # A token's context has no webhook, and a webhook's has no account.
            - Effect: Allow
              Action: kms:Decrypt
              Resource: !GetAtt TokenKey.Arn
              Condition:
                "Null": {kms:EncryptionContext:webhook: "false"}

  WebhookTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref Webhook
      EventSourceArn: !GetAtt WebhookQueue.Arn
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: 2}

  WebhookLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: 30}

  # Alarms. Together they watch ten metrics at most, which is the free tier.

  DispatcherSilentAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}.DispatcherSilent
      AlarmDescription: >-
        No tick has run for ten minutes, so scheduled posts are not going out. Run duepost doctor.
      AlarmActions: [!Ref Topic]
      # Every tick reports this metric, also while the stack is paused.
      Namespace: !Sub duepost/${AWS::StackName}
      MetricName: OldestDueAge
      Statistic: SampleCount
      Period: 300
      Threshold: 1
      ComparisonOperator: LessThanThreshold
      EvaluationPeriods: 2
      TreatMissingData: breaching

  OverdueBacklogAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}.OverdueBacklog
      AlarmDescription: >-
        For ten minutes, some post has been over five minutes late with no publisher on it. Run
        duepost doctor.
      AlarmActions: [!Ref Topic]
      Namespace: !Sub duepost/${AWS::StackName}
      MetricName: OldestDueAge
      Statistic: Minimum
      Period: 300
      Threshold: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      EvaluationPeriods: 2
      TreatMissingData: notBreaching

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}.DeadLetters
      AlarmDescription: >-
        A message, a notice or a webhook kept failing and was set aside. Run duepost doctor.
      AlarmActions: [!Ref Topic]
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - Id: stack
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesVisible
              Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetterQueue.QueueName}]
            Period: 300
            Stat: Maximum
        - Id: webhook
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesVisible
              Dimensions: [{Name: QueueName, Value: !GetAtt WebhookDeadLetterQueue.QueueName}]
            Period: 300
            Stat: Maximum
      Threshold: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  NotifierLaggingAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}.NotifierLagging
      AlarmDescription: >-
        Notices are over ten minutes behind, so posts may have failed without a word. Run duepost
        doctor.
      AlarmActions: [!Ref Topic]
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Dimensions: [{Name: FunctionName, Value: !Ref Notifier}]
      Statistic: Maximum
      Period: 300
      Threshold: 600000
      ComparisonOperator: GreaterThanOrEqualToThreshold
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  FunctionErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}.FunctionErrors
      AlarmDescription: >-
        The functions met three errors or more within an hour. Run duepost doctor.
      AlarmActions: [!Ref Topic]
      # The other functions' crashes show in the alarms above, or to whoever called the API.
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - Id: logged
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: !Sub duepost/${AWS::StackName}
              MetricName: LoggedErrors
            Period: 3600
            Stat: Sum
        - Id: publisher
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Errors
              Dimensions: [{Name: FunctionName, Value: !Ref Publisher}]
            Period: 3600
            Stat: Sum
        - Id: notifier
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Errors
              Dimensions: [{Name: FunctionName, Value: !Ref Notifier}]
            Period: 3600
            Stat: Sum
        - Id: keeper
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: AWS/Lambda
              MetricName: Errors
              Dimensions: [{Name: FunctionName, Value: !Ref Keeper}]
            Period: 3600
            Stat: Sum
      Threshold: 3
      ComparisonOperator: GreaterThanOrEqualToThreshold
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      # Dashboard names are shared by all regions.
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
        {"start": "-P1D", "widgets": [
          {"type": "alarm", "width": 24, "height": 2, "properties": {"title": "Alarms", "alarms": [
            "${DispatcherSilentAlarm.Arn}", "${OverdueBacklogAlarm.Arn}", "${DeadLettersAlarm.Arn}",
            "${NotifierLaggingAlarm.Arn}", "${FunctionErrorsAlarm.Arn}"]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Outcomes", "region": "${AWS::Region}", "stat": "Sum", "period": 300,
            "metrics": [
              ["duepost/${AWS::StackName}", "Published"],
              ["duepost/${AWS::StackName}", "Retried"],
              ["duepost/${AWS::StackName}", "Failed"],
              ["duepost/${AWS::StackName}", "Outages"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Lateness", "region": "${AWS::Region}", "stat": "p50", "period": 300,
            "metrics": [
              ["duepost/${AWS::StackName}", "Lateness"],
              ["duepost/${AWS::StackName}", "Lateness", {"stat": "p99"}],
              ["duepost/${AWS::StackName}", "Lateness", {"stat": "Maximum"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Age of the oldest due post", "region": "${AWS::Region}", "stat": "Maximum", "period": 300,
            "metrics": [
              ["duepost/${AWS::StackName}", "OldestDueAge"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Queues", "region": "${AWS::Region}", "stat": "Maximum", "period": 300,
            "metrics": [
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${Queue.QueueName}"],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${BackgroundQueue.QueueName}"],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${DeadLetterQueue.QueueName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Errors", "region": "${AWS::Region}", "stat": "Sum", "period": 300,
            "metrics": [
              ["duepost/${AWS::StackName}", "LoggedErrors"],
              ["AWS/Lambda", "Errors", "FunctionName", "${Dispatcher}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${Publisher}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${Api}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${Keeper}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${Notifier}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Throttles", "region": "${AWS::Region}", "stat": "Sum", "period": 300,
            "metrics": [
              ["AWS/Lambda", "Throttles", "FunctionName", "${Dispatcher}"],
              ["AWS/Lambda", "Throttles", "FunctionName", "${Publisher}"],
              ["AWS/Lambda", "Throttles", "FunctionName", "${Api}"],
              ["AWS/Lambda", "Throttles", "FunctionName", "${Keeper}"],
              ["AWS/Lambda", "Throttles", "FunctionName", "${Notifier}"]]}}]}

  OnePostQuery:
    Type: AWS::Logs::QueryDefinition
    Properties:
      Name: !Sub ${AWS::StackName}/Follow one post
      LogGroupNames:
        - !Ref ApiLogs
        - !Ref DispatcherLogs
        - !Ref PublisherLogs
        - !Ref KeeperLogs
        - !Ref NotifierLogs
        - !Ref WebhookLogs
      QueryString: |
        fields @timestamp, message, attempt, waiting_for, error, by, @log
        | filter post_id = "PASTE_THE_ID"
        | sort @timestamp asc

  ErrorsQuery:
    Type: AWS::Logs::QueryDefinition
    Properties:
      Name: !Sub ${AWS::StackName}/Errors
      LogGroupNames:
        - !Ref ApiLogs
        - !Ref DispatcherLogs
        - !Ref PublisherLogs
        - !Ref KeeperLogs
        - !Ref NotifierLogs
        - !Ref WebhookLogs
      QueryString: |
        fields @timestamp, message, post_id, exception_name, @message, @log
        | filter level = "ERROR" or @message like /^\[ERROR\]|Task timed out|Status: (timeout|error)/
        | sort @timestamp desc

  LatePostsQuery:
    Type: AWS::Logs::QueryDefinition
    Properties:
      Name: !Sub ${AWS::StackName}/Posts that went out late
      LogGroupNames: [!Ref PublisherLogs]
      QueryString: |
        fields @timestamp, post_id, account, lateness, attempt
        | filter lateness > 5
        | sort lateness desc

Outputs:
  Url:
    Description: The address of the API and the console, for DUEPOST_URL
    Value: !GetAtt HttpApi.ApiEndpoint
  Table:
    Description: The table of posts, accounts and keys
    Value: !Ref Table
  QueueUrl:
    Description: The queue of posts at their time
    Value: !Ref Queue
  BackgroundQueueUrl:
    Description: The queue of slow work, such as preparation and retries
    Value: !Ref BackgroundQueue
  TokenKey:
    Description: The KMS key that encrypts Threads tokens and webhooks' secrets
    Value: !Ref TokenKey
  MediaBucket:
    Description: The bucket of uploaded media
    Value: !Ref MediaBucket
  DeadLetterQueueUrl:
    Description: Where messages go that the publisher or the notifier keeps failing on
    Value: !Ref DeadLetterQueue
  WebhookDeadLetterQueueUrl:
    Description: Where notices go that a webhook never took
    Value: !Ref WebhookDeadLetterQueue
  Topic:
    Description: The SNS topic of notices and alarms
    Value: !Ref Topic
  DashboardUrl:
    Description: The CloudWatch dashboard
    Value: !Sub https://console.aws.amazon.com/cloudwatch/home?region=${AWS::Region}#dashboards:name=${Dashboard}
